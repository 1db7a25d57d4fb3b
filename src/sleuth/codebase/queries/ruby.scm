(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @class
(module name: (_) @name) @class
(do_block) @callback
(comment) @comment
[(string) (heredoc_body)] @string
(call method: (identifier) @_callee (#any-of? @_callee "require" "require_relative" "include" "extend")) @import
