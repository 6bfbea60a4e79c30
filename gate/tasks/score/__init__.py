"""`score`: ask today's judge about whatever it has not scored yet."""
