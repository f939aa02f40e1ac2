use ptxforge_build::Build;

fn main() {
    Build::new(".").gpu("sm_90").compile();
    Build::new("gpu/shapes.cu").name("shapes").compile();
    Build::new("gpu/maps.rs").name("maps").compile();
    Build::new("gpu/talk.rs").name("talk").compile();
}
