(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @scope)) name: (_) @name) @function
(func_literal) @callback
(type_spec name: (_) @name) @class
(comment) @comment
[(interpreted_string_literal) (raw_string_literal)] @string
(import_declaration) @import
