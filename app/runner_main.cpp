#include "core/runner/server.h"

int main() {
    return kernellab::serveRequests();
}
