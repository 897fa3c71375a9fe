"""The sparse, event-driven Temperon, from the parts in `hdl.temperon`."""
