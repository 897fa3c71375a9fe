"""Reading users' data: tables, and folders of pictures or recordings."""
