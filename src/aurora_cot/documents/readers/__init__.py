"""One reader a format, each from a file's bytes to its `Contents`. Import them lazily."""
