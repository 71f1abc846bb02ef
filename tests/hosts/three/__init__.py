"""A game in three.js, and the means to install, serve and steer it."""
