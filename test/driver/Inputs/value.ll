define i32 @value() {
  ret i32 4242
}
