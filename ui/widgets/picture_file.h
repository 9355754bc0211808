#pragma once

#include "core/base/result.h"
#include <QSize>
#include <functional>

class QPainter;

namespace kernellab {

using PicturePainter = std::function<void(QPainter&)>;

/// Starts a Qt application of its own, with no display, where there is none.
std::string renderPicture(bool asSvg, QSize size, const char* description, const PicturePainter& paint);

/// As SVG or PNG, by the name's ending.
Status savePicture(const std::string& path, QSize size, const char* description, const PicturePainter& paint);

}  // namespace kernellab
