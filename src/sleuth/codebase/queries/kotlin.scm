(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
(anonymous_initializer "init" @name) @function
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(lambda_literal) @callback
[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal)] @string
(import) @import
(property_declaration (variable_declaration (identifier) @name) (getter)) @function
