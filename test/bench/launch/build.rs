fn main() {
    ptxforge_build::kernels("kernels.rs");
}
