#include "ui/window/device_box.h"

#include "ui/kit/plain_text.h"

#include <QInputDialog>
#include <QKeyEvent>
#include <QSettings>

#include <algorithm>

namespace kernellab {

namespace {

constexpr const char* kRemotesKey = "remotes";

constexpr int kGpuIndexRole = Qt::UserRole + 1;

enum DeviceEntry { LocalMachine = -1, SavedRemote = -2, NewRemote = -3, ForgetRemote = -4 };

}  // namespace

DeviceBox::DeviceBox(RunController& runs, QWidget* parent) : QComboBox(parent), runs_(runs) {
    setAccessibleName(tr("Device"));
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(12);
    connect(this, &QComboBox::activated, this, &DeviceBox::choose);
    connect(&runs_, &RunController::machineKnown, this, &DeviceBox::refill);
    refill();
}

void DeviceBox::refill() {
    const QString remote = qt(runs_.options.remote);
    const auto& machine = runs_.machine();
    const QString place = remote.isEmpty() ? QString() : remote + ": ";
    clear();
    const std::vector<DeviceInfo> devices = machine ? machine->devices : std::vector<DeviceInfo>();
    const bool hasSeveralGpus = std::ranges::count(devices, DeviceKind::Gpu, &DeviceInfo::kind) > 1;
    for (const DeviceInfo& device : devices) {
        const bool isGpu = device.kind == DeviceKind::Gpu;
        addItem(place + (isGpu && hasSeveralGpus ? QString("%1: ").arg(device.index) : QString()) +
                    qt(device.name),
                static_cast<int>(isGpu ? DeviceChoice::Gpu : DeviceChoice::Cpu));
        if (isGpu)
            setItemData(count() - 1, device.index, kGpuIndexRole);
    }
    if (!machine || !machine->whyNoGpu.empty())
        addItem(place + (!machine                   ? tr("Looking for a GPU…")
                         : machine->devices.empty() ? tr("Not reached")
                                                    : tr("No GPU found")),
                static_cast<int>(DeviceChoice::Gpu));
    setToolTip(machine && !machine->whyNoGpu.empty() ? plainToolTip(qt(machine->whyNoGpu[0].message))
                                                     : QString());
    insertSeparator(count());
    for (const QString& saved : QSettings().value(kRemotesKey).toStringList())
        if (saved != remote)
            addItem(saved, SavedRemote);
    addItem(tr("Add a remote GPU…"), NewRemote);
    if (!remote.isEmpty()) {
        addItem(tr("This machine"), LocalMachine);
        addItem(tr("Forget this remote"), ForgetRemote);
    }
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);
    setCurrentIndex(std::max(0, findData(static_cast<int>(runs_.options.device))));
    if (const auto chosen =
            chooseDevice(machine.value_or(protocol::Machine()), runs_.options.device, runs_.options.gpu))
        setCurrentIndex(chosen->kind == DeviceKind::Gpu ? chosen->index
                                                        : findData(static_cast<int>(DeviceChoice::Cpu)));
}

/// Some entries are commands, which must not run just because a key or the wheel passes over them.
void DeviceBox::keyPressEvent(QKeyEvent* event) {
    constexpr int kMovingKeys[] = {Qt::Key_Up,       Qt::Key_Down, Qt::Key_PageUp,
                                   Qt::Key_PageDown, Qt::Key_Home, Qt::Key_End};
    if (std::ranges::count(kMovingKeys, event->key()) > 0 ||
        (!event->text().isEmpty() && event->text()[0].isPrint()))
        return showPopup();
    QComboBox::keyPressEvent(event);
}

void DeviceBox::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

void DeviceBox::choose() {
    const int entry = currentData().toInt();
    if (entry >= 0) {
        const QVariant index = currentData(kGpuIndexRole);
        return runs_.chooseDevice(static_cast<DeviceChoice>(entry),
                                  index.isValid() ? index.toInt() : runs_.options.gpu);
    }
    const QString remote =
        entry == SavedRemote ? currentText()
        : entry == NewRemote
            ? QInputDialog::getText(this, tr("Add a remote GPU"),
                                    tr("The command that reaches the GPU, such as\n    ssh HOST\n    srun "
                                       "--gres=gpu:1\nIt must not ask for a password."))
                  .trimmed()
            : QString();
    QStringList saved = QSettings().value(kRemotesKey).toStringList();
    saved.removeAll(entry == ForgetRemote ? qt(runs_.options.remote) : remote);
    if (!remote.isEmpty())
        saved.prepend(remote);
    QSettings().setValue(kRemotesKey, saved);
    if (entry != NewRemote || !remote.isEmpty()) {
        runs_.options.device = DeviceChoice::Auto;
        runs_.options.gpu.reset();
        runs_.connectTo(remote.toStdString());
    }
    refill();
}

}  // namespace kernellab
