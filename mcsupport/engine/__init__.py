"""How a run is carried out: compiled, in chunks, within its limits, and saved as it goes."""
