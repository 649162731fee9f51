"""The Towers of Hanoi with four pegs."""
