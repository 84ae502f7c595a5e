"""An answer from the user's own passages: one cited reply, and a second look if it is in doubt."""
