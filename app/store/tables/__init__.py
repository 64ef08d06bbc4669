"""The tables, a module for each area. A test holds them equal to what the migrations make."""
