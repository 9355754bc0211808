// A search in which each step's grid is sized by the step before. Press Compare.
// It finds how many moves a knight needs to reach each square.
// The host must read the size back for every level. The loops on the GPU need not.

__global__ void place(int* moves, int* frontier, int* size, int square) {
  moves[square] = 0;
  frontier[0] = square;
  *size = 1;
}

// One thread for each of the eight jumps from each square of the frontier.
__global__ void jump(int* moves, const int* frontier, int size, int* reached, int* count, int side, int level) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= 8 * size) return;
  int across = t & 1 ? 2 : 1, from = frontier[t / 8];
  int x = from % side + (t & 2 ? across : -across);
  int y = from / side + (t & 4 ? 3 - across : across - 3);
  if (x < 0 || x >= side || y < 0 || y >= side) return;
  if (atomicCAS(&moves[y * side + x], -1, level) == -1) reached[atomicAdd(count, 1)] = y * side + x;
}

// /// kernellab
// [params]
// side = 96
// n = "side * side"
//
// [buffers]
// moves = { type = "int", count = "n", init = -1 }
// frontier = { type = "int", count = "n" }
// reached = { type = "int", count = "n" }
// size = { type = "int", count = 1 }
// count = { type = "int", count = 1 }
//
// [[setup]]
// kernel = "place"
// grid = 1
// block = 1
// args = ["moves", "frontier", "size", "side / 3 * (side + 1)"]
//
// [loop]
// kernel = "jump"
// grid = "(8 * size[0] + 127) / 128"
// block = 128
// args = ["moves", "frontier", "size[0]", "reached", "count", "side", "step + 1"]
// swap = [["frontier", "reached"], ["size", "count"]]
// until = "count == 0"
// steps = "n"                # at most
// outputs = ["moves"]        # a frontier's order varies from run to run
// ///
