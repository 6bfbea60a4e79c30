"""The lock: what each tracked judge read when it was scored, and whether that still holds."""
