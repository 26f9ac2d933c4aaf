"""File formats: CSV and Excel grids, their cells, and YAML."""
