program: main.o smooth.o
	$(CC) $(LDFLAGS) -o $@ $^ -lm
