GPU = sm_90

sum.ptx: sum.rs block_sum.cu
	ptxcc sum.rs block_sum.cu --target-cpu=$(GPU) -MD -o $@

-include sum.d
