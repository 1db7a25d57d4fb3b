(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(function_expression name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)] @function)
(assignment_expression left: [(identifier) (member_expression)] @name right: [(arrow_function) (function_expression)] @function)
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @function)
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @function)
[(arrow_function) (function_expression)] @callback
(class_declaration name: (_) @name) @class
(class name: (_) @name) @class
(decorator) @decorator
(comment) @comment
[(string) (template_string) (jsx_text)] @string
(import_statement) @import
(call_expression function: (identifier) @_callee (#eq? @_callee "require")) @import
(variable_declarator name: (identifier) @name value: (class !name) @class)
