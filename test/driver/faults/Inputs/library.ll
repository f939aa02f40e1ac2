; What main.ll needs: a weak function with a comdat, an alias and static data.
source_filename = "library.c"
target triple = "nvptx64-nvidia-cuda"

$pick = comdat any
@factors = private constant { [3 x float], ptr } { [3 x float] [float 1.5, float 2.5, float 3.5], ptr getelementptr (i8, ptr @name, i64 2) }
@name = private constant [6 x i8] c"scale\00"
@common = common global i64 0
@scale = alias float (float), ptr @body
@llvm.used = appending global [1 x ptr] [ptr @common], section "llvm.metadata"

define linkonce_odr i128 @pick(i128 %x, ptr byval([4 x i32]) %by) comdat {
  %low = load i32, ptr %by
  switch i32 %low, label %other [ i32 0, label %zero
                                  i32 9, label %zero ]
zero:
  ret i128 0
other:
  %wide = shl i128 %x, 70
  ret i128 %wide
}

define internal float @body(float %x) {
  %by = alloca [4 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %by, ptr @factors, i64 16, i1 false)
  %wide = call i128 @pick(i128 5, ptr byval([4 x i32]) %by)
  %index = trunc i128 %wide to i1
  %at = getelementptr float, ptr @factors, i1 %index
  %factor = load float, ptr %at
  %lane = call i32 asm "mov.u32 $0, %laneid;", "=r"()
  %offset = sitofp i32 %lane to float
  %y = call float @llvm.fma.f32(float %x, float %factor, float %offset)
  ret float %y
}
