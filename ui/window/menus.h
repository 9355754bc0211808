#pragma once

namespace kernellab {

class MainWindow;

void addMenus(MainWindow& window);

}  // namespace kernellab
