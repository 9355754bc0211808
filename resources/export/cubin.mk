# -dlink is the device link, which adds cudadevrt.
kernels.cubin: @SOURCES@
	nvcc -arch=@ARCH@ -rdc=true -dlink -cubin @FLAGS@ $^ -o $@

CUDA = $(dir $(shell command -v nvcc))..
main: main.cpp run.h launch.h kernels.cubin
	$(CXX) -std=c++17 -O2 main.cpp -I$(CUDA)/include -L$(CUDA)/lib64/stubs -lcuda -o $@
