"""`aplysia inspect`: facts about a net, as tables and as pictures."""
