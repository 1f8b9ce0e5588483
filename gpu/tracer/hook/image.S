/* The library built from entry_points.c, as bytes. */
  .section .rodata
  .globl cofactor_cuda_hook_image, cofactor_cuda_hook_size
  .hidden cofactor_cuda_hook_image, cofactor_cuda_hook_size
cofactor_cuda_hook_image:
  .incbin COFACTOR_CUDA_HOOK_FILE
image_end:
  .balign 8
cofactor_cuda_hook_size:
  .quad image_end - cofactor_cuda_hook_image
  .section .note.GNU-stack, "", @progbits
