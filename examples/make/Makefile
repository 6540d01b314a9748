# The one line that adopts cukiln. The + below lets it share make's job slots.
NVCC = cukiln-nvcc

app: app.o
	$(NVCC) $^ -o $@

%.o: %.cu
	+$(NVCC) -O2 -MMD -MP -c $< -o $@

-include app.d
