fn main() {
    ptxforge_build::kernels(".");
}
