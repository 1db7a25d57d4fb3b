"""Finding phrases in what people and programs wrote. The phrases themselves are data, in the TOML files."""
