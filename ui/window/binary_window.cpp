#include "ui/window/binary_window.h"

#include "core/base/causes/causes.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/compiler/toolkit/releases.h"
#include "ui/kit/plain_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QFileInfo>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>
#include <QTabWidget>
#include <QTreeView>

#include <algorithm>

namespace kernellab {

BinaryWindow::BinaryWindow(const GpuTarget& gpu, QWidget* parent)
    : QDialog(parent), imageView_(makeRowView(images_, tr("Images"))),
      symbolView_(makeRowView(symbols_, tr("Symbols"))), tabs_(new QTabWidget),
      listing_(new ListingPane("Listing")), name_(new QLineEdit), arch_(new QComboBox),
      driver_(new QComboBox), prediction_(plainLabel()), link_(new QPushButton(tr("&Link it now…"))),
      verdict_(new FindingsPane) {
    resize(QSize(1200, 700).boundedTo(screen()->availableSize()));
    auto* column = new QVBoxLayout(this);
    column->addWidget(makeContents(), 3);
    column->addLayout(makeQuestion(gpu));
    column->addWidget(prediction_);
    column->addWidget(verdict_, 1);
    verdict_->setMinimumHeight(fontMetrics().height() * 9);
    for (QPushButton* button : findChildren<QPushButton*>())
        button->setAutoDefault(false);
}

QWidget* BinaryWindow::makeContents() {
    tabs_->addTab(symbolView_, tr("&Symbols"));
    tabs_->addTab(listing_, tr("&PTX or SASS"));
    auto* beside = new QSplitter;
    beside->addWidget(imageView_);
    beside->addWidget(tabs_);
    beside->setSizes({3800, 6200});
    connect(imageView_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &BinaryWindow::showImage);
    connect(tabs_, &QTabWidget::currentChanged, this, &BinaryWindow::showImage);
    connect(symbolView_, &QTreeView::activated, this,
            [this](const QModelIndex& index) { setLookUp(index.siblingAtColumn(1).data().toString()); });
    return beside;
}

QLayout* BinaryWindow::makeQuestion(const GpuTarget& gpu) {
    name_->setPlaceholderText(tr("The name that you pass to cuModuleGetFunction"));
    for (const int sm : knownSms())
        arch_->addItem(qt(Arch{sm}.name()) + "  " + qt(gpuNames(sm)), sm);
    arch_->setCurrentIndex(std::max(0, arch_->findData(gpu.sm)));
    for (const CudaRelease& release : cudaReleases())
        driver_->insertItem(0, qt(release.version.text()));
    driver_->addItems({"12.8", "12.6", "12.4", "12.2", "12.0", "11.8", "11.4"});
    const QString own = qt(
        (gpu.driverVersion > 0 ? CudaVersion::ofNumber(gpu.driverVersion) : pinnedRelease().version).text());
    if (driver_->findText(own) < 0)
        driver_->insertItem(0, own);
    driver_->setCurrentText(own);
    link_->setToolTip(tr("Link the code for this GPU with cudadevrt, and save the cubin"));
    auto* row = new QHBoxLayout;
    for (const auto& [text, field] : {std::pair<QString, QWidget*>(tr("Look &up"), name_),
                                      {tr("on &GPU"), arch_},
                                      {tr("with &CUDA"), driver_}}) {
        row->addWidget(labelFor(field, text));
        row->addWidget(field, field == name_ ? 1 : 0);
    }
    row->addWidget(link_);
    connect(name_, &QLineEdit::textChanged, this, &BinaryWindow::predict);
    for (QComboBox* box : {arch_, driver_})
        connect(box, &QComboBox::currentIndexChanged, this, &BinaryWindow::predict);
    connect(link_, &QPushButton::clicked, this, [this] {
        linkTo(QFileDialog::getSaveFileName(
            this, tr("Save the linked cubin"),
            qt(fs::path(binary_->name).replace_extension(".linked.cubin").string())));
    });
    return row;
}

void BinaryWindow::openFile(const QString& path) {
    setWindowTitle(QFileInfo(path).fileName());
    binary_.reset();
    lister_.cancel();
    link_->setEnabled(false);
    verdict_->showNotice(tr("Reading…"));
    reader_.replace(
        [name =
             path.toStdString()](const std::stop_token& stop) -> Result<std::shared_ptr<const Inspection>> {
            KL_ASSIGN(InputFile file, InputFile::open(name));
            KL_ASSIGN(Inspection binary, inspectBinary(std::move(file), name, stop));
            return std::make_shared<const Inspection>(std::move(binary));
        },
        [this](const Result<std::shared_ptr<const Inspection>>& binary) {
            if (!binary)
                return showFailure(binary.error());
            binary_ = *binary;
            setWindowTitle(windowTitle() + " - " + qt(binary_->format));
            images_.setTable(imageTable(*binary_));
            fitColumns(*imageView_);
            imageView_->setColumnHidden(6, images_.table().isBlank(6));
            imageView_->setCurrentIndex(images_.index(0, 0));
            predict();
        });
}

void BinaryWindow::showFailure(const Findings& findings) {
    prediction_->clear();
    verdict_->setFindings(presented(findings));
}

void BinaryWindow::setLookUp(const QString& name) {
    name_->setText(name);
}

LookUp BinaryWindow::lookUp() const {
    return {arch_->currentData().toInt(), name_->text().trimmed().toStdString(),
            *parseCudaVersion(driver_->currentText().toStdString())};
}

void BinaryWindow::predict() {
    if (!binary_)
        return;
    link_->setEnabled(
        std::ranges::any_of(binary_->images, [sm = lookUp().gpuSm](const Inspection::Image& image) {
            return !image.isLinked && image.stored.arch.runsOn(sm);
        }));
    reader_.replace([binary = binary_,
                     wanted = lookUp()](const std::stop_token&) { return predictLookUp(*binary, wanted); },
                    [this](const Prediction& prediction) {
                        prediction_->setText(qt(describe(prediction)));
                        verdict_->setFindings(presented(prediction.findings));
                    });
}

void BinaryWindow::linkTo(const QString& path) {
    if (path.isEmpty() || !binary_)
        return;
    reader_.post(
        [binary = binary_, sm = lookUp().gpuSm, name = path.toStdString()] {
            return linkBinary(*binary, sm).and_then([&name](const Bytes& cubin) {
                return writeFileAtomically(name, asText(cubin));
            });
        },
        [this, path](const Status& saved) { saved ? openFile(path) : showFailure(saved.error()); });
}

void BinaryWindow::showImage() {
    if (!binary_ || !imageView_->currentIndex().isValid())
        return;
    const Inspection::Image& image = binary_->images[imageView_->currentIndex().row()];
    if (tabs_->currentWidget() == listing_) {
        listing_->showNotice(tr("Disassembling…"));
        return lister_.replace([binary = binary_, &image](
                                   const std::stop_token& stop) { return listImage(*binary, image, stop); },
                               [this](const Result<Listing>& listing) {
                                   listing ? listing_->setListing(*listing)
                                           : listing_->showNotice(qt(listing.error()[0].message));
                               });
    }
    lister_.replace(
        [binary = binary_, &image](const std::stop_token&) {
            std::vector<CubinSymbol> symbols = binary->contentsOf(image).value_or(ImageContents()).symbols;
            std::ranges::stable_sort(symbols, {}, &CubinSymbol::kind);
            Table table{{{"Kind", ""},
                         {"Symbol", "Double-click one to look it up."},
                         {"Demangled", ""},
                         {"Lacks", "The undefined names that it uses."}}};
            for (const CubinSymbol& symbol : symbols)
                if (!isRuntimesOwn(symbol.name))
                    table.rows.push_back({std::string(nameOf(symbol.kind)), symbol.name,
                                          demangle(symbol.name), join(symbol.lacks, ", ")});
            return table;
        },
        [this](const Table& table) {
            symbols_.setTable(table);
            fitColumns(*symbolView_);
        });
}

}  // namespace kernellab
