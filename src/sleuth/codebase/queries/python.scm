(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(decorator) @decorator
(comment) @comment
(expression_statement . (string) @comment .)
(string) @string
[(import_statement) (import_from_statement)] @import
