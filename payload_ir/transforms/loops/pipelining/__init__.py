"""Software pipelining: `stages` chooses when each op runs, and `driver` builds the loop that does so."""
