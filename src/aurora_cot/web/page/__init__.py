"""The web page: HTML made on the server, and a small script that keeps it current."""
