(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(anonymous_function) @callback
(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc)] @string
[(namespace_use_declaration) (require_expression) (require_once_expression)] @import
