"""The lock-step checker: any hardware against any model, on every clock cycle. It knows no processor."""
