// A static program's start-up code registers its unwind tables, and a recent
// libgcc then reads them all, which is 4% of a small link. These take the place
// of its functions, with --wrap. A backtrace still finds the tables, through
// .eh_frame_hdr.

// NOLINTBEGIN(misc-use-internal-linkage)
void registerFrames(const void *, void *) asm("__wrap___register_frame_info");
void *deregisterFrames(const void *) asm("__wrap___deregister_frame_info");
// NOLINTEND(misc-use-internal-linkage)

void registerFrames(const void *, void *) {}
void *deregisterFrames(const void *) { return nullptr; }
