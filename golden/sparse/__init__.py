"""A sparse, event-driven Temperon. It is ours, not the thesis's, but its cells follow the same rules."""
