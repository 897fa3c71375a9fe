"""Parts that any design may use: RAM, pipelines and arithmetic."""
