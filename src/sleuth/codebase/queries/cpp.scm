(function_definition declarator: (_) @declarator) @function
(preproc_function_def name: (_) @name) @function
(struct_specifier name: (_) @name body: (_)) @class
(comment) @comment
(string_literal) @string
(preproc_include) @import
(class_specifier name: (_) @name body: (_)) @class
(template_parameter_list) @decorator
(raw_string_literal) @string
