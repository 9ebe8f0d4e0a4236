gpuatlas_add_pytest(golden)
