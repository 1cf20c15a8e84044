"""How much one input may hold. docs/inputs.md lists these limits for users."""

MIB = 1 << 20

LINE_CHARACTERS = 16 * MIB  # one line, cell or text document
NAME_CHARACTERS = 2_000  # one id, name or relation
PROSE_CHARACTERS = 200  # longer text in RDF or a wide sheet is a description, not a name
RELATIONS = 1_000  # to learn at once
TABLE_BYTES = 2048 * MIB  # a facts or entities table, unpacked
WHOLE_FILE_BYTES = 256 * MIB  # a format that cannot be streamed, unpacked
MARKUP_CHARACTERS = 16 * MIB  # one HTML or Markdown file

# Text packs about 4 to 1 and N-Triples about 40 to 1. A deflate bomb is near 1,000 to 1.
PACKING_RATIO = 250
PACKING_FREE_BYTES = 16 * MIB  # what any file may unpack to, whatever its ratio
