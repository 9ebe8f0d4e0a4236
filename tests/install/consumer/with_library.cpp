#include <gpuatlas/commands/check/check.hpp>
#include <gpuatlas/detect/current_target.hpp>
#include <iostream>

int main(int, char** argv) {
  using namespace gpuatlas;
  std::cout << verdict_name(commands::check(argv[1], {.gpus = {{current_target()}}}).verdict);
}
