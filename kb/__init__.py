"""Facts and entities: reading, storing, reviewing and exporting them."""
