"""Plain NumPy versions of dmx's methods: slow, short and written from their equations."""
