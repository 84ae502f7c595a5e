"""A user's schema: how it is put to a model, and how a reply is read as JSON that fits it."""
