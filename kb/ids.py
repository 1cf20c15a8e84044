"""The ids that irmie gives."""

NEW = "new:"  # starts that of a name which the KB lacks. The name's letters follow
