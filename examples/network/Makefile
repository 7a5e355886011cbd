# Like many real makefiles, this one has its own flags and ignores CFLAGS.
FLAGS = -O3 -march=native -ffp-contract=off

network: main.o layers.o
	$(CC) $(FLAGS) -o $@ $^

%.o: %.c layers.h
	$(CC) $(FLAGS) -c $<

clean:
	rm -f network *.o

.PHONY: clean
