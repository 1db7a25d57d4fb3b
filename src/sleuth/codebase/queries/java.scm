(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(lambda_expression) @callback
[(line_comment) (block_comment)] @comment
(string_literal) @string
(import_declaration) @import
(static_initializer "static" @name) @function
