(function_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(impl_item type: (_) @name) @class
(trait_item name: (_) @name) @class
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(mod_item name: (_) @name body: (_)) @class
(attribute_item) @decorator
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal)] @string
(use_declaration) @import
