; A kernel with debug info, a loop, atomics, shared memory and a call table.
source_filename = "main.c"
target triple = "nvptx64-nvidia-cuda"

%Pair = type { i32, float }

@tile = internal addrspace(3) global [64 x float] undef, align 4
@table = internal addrspace(1) constant [2 x ptr] [ptr @scale, ptr @twice]
@count = addrspace(1) externally_initialized global i32 7, align 4, !dbg !20

declare float @scale(float)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()

define internal float @twice(float %x) !dbg !15 {
  %sum = fadd float %x, %x, !dbg !16
  ret float %sum, !dbg !16
}

define ptx_kernel void @kernel(ptr %data, i32 %n) #0 !dbg !4 {
entry:
  %slot = alloca %Pair, align 4
    #dbg_declare(ptr %slot, !8, !DIExpression(), !13)
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !3, !dbg !13
  store %Pair { i32 1, float 2.0 }, ptr %slot, !dbg !13
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !22, !DIExpression(), !17)
  %at = getelementptr inbounds %Pair, ptr %data, i32 %i, i32 1, !dbg !17
  %x = load float, ptr %at, align 4, !dbg !17
  %which = and i32 %i, 1
  %entry.at = getelementptr [2 x ptr], ptr addrspace(1) @table, i32 0, i32 %which
  %callee = load ptr, ptr addrspace(1) %entry.at
  %y = call float %callee(float %x), !dbg !13
  %cell = getelementptr [64 x float], ptr addrspace(3) @tile, i32 0, i32 %tid
  store float %y, ptr addrspace(3) %cell, !dbg !13
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !18

done:
  call void @llvm.nvvm.barrier0(), !dbg !13
  %first = load <2 x float>, ptr addrspace(3) @tile, align 4
  store <2 x float> %first, ptr %data, align 8
  %old = atomicrmw add ptr addrspace(1) @count, i32 1 seq_cst, !dbg !13
  ret void, !dbg !13
}

attributes #0 = { nounwind "target-cpu"="sm_90" "target-features"="+ptx80" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !{!20})
!1 = !DIFile(filename: "main.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 0, i32 1024}
!4 = distinct !DISubprogram(name: "kernel", scope: !1, file: !1, line: 9, type: !5, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!8})
!5 = !DISubroutineType(types: !{null, !6, !7})
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 64)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "slot", scope: !12, file: !1, line: 10, type: !9)
!9 = !DIDerivedType(tag: DW_TAG_typedef, name: "Pair", file: !1, line: 1, baseType: !10)
!10 = distinct !DICompositeType(tag: DW_TAG_structure_type, file: !1, line: 1, size: 64, elements: !{!11})
!11 = !DIDerivedType(tag: DW_TAG_member, name: "key", scope: !10, baseType: !7, size: 32)
!12 = distinct !DILexicalBlock(scope: !4, file: !1, line: 10)
!13 = !DILocation(line: 11, column: 3, scope: !12)
!14 = distinct !DILocation(line: 12, column: 5, scope: !12)
!15 = distinct !DISubprogram(name: "twice", scope: !1, file: !1, line: 4, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!16 = !DILocation(line: 5, column: 3, scope: !15)
!17 = !DILocation(line: 5, column: 9, scope: !15, inlinedAt: !14)
!18 = distinct !{!18, !19}
!19 = !{!"llvm.loop.unroll.count", i32 2}
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "count", scope: !0, file: !1, line: 2, type: !7, isDefinition: true)
!22 = !DILocalVariable(name: "i", scope: !15, file: !1, line: 5, type: !7)
