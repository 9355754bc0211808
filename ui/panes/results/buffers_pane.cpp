#include "ui/panes/results/buffers_pane.h"

#include "core/base/text/strings.h"
#include "ui/kit/plain_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QStackedWidget>
#include <QTableView>

#include <QFileDialog>
#include <QPushButton>
#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

constexpr std::uint64_t kLinePoints = 2000;
constexpr std::uint64_t kImageSide = 512;

QComboBox* bufferChoice(const QString& name) {
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    return box;
}

std::uint64_t partsOf(std::uint64_t whole, std::uint64_t part) {
    return (whole + part - 1) / part;
}

}  // namespace

BuffersPane::BuffersPane(Workbench& bench)
    : ResultPane(bench), reader_(std::bind_front(&RunController::read, &bench.runs())), model_(reader_),
      names_(bufferChoice(tr("Buffer"))), form_(bufferChoice(tr("Show as"))),
      field_(bufferChoice(tr("Field"))), output_(bufferChoice(tr("As this strategy left it"))),
      minus_(bufferChoice(tr("Subtract another strategy's output"))), numberLabel_(plainLabel()),
      number_(new QDoubleSpinBox), extent_(plainLabel()), views_(new QStackedWidget), table_(new QTableView),
      plot_(new PlotView) {
    form_->addItems({tr("Table"), tr("Line"), tr("Heat map"), tr("Matrix")});
    numberLabel_->setBuddy(number_);
    number_->setDecimals(0);
    number_->setKeyboardTracking(false);
    extent_->setForegroundRole(QPalette::PlaceholderText);
    table_->setAccessibleName(tr("Values"));
    table_->setModel(&model_);
    table_->setFrameShape(QFrame::NoFrame);
    table_->setAlternatingRowColors(true);
    table_->setWordWrap(false);
    table_->setTabKeyNavigation(false);
    table_->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table_->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* whoWrote = new QAction(tr("Who wrote this?"), table_);
    connect(whoWrote, &QAction::triggered, this, [this] {
        if (const std::uint64_t element = model_.elementAt(table_->currentIndex());
            table_->currentIndex().isValid() && element < chosenBuffer().count)
            emit writersWanted(chosenBuffer().name, element);
    });
    table_->addAction(whoWrote);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    views_->addWidget(table_);
    views_->addWidget(plot_);

    QBoxLayout& controls = addControls();
    for (QWidget* widget :
         std::initializer_list<QWidget*>{names_, output_, minus_, form_, field_, numberLabel_, number_})
        controls.addWidget(widget);
    controls.addWidget(extent_, 1);
    auto* save = new QPushButton(tr("Save…"));
    controls.addWidget(save);
    connect(save, &QPushButton::clicked, this, [this] {
        saveAs(QFileDialog::getSaveFileName(this, tr("Save the buffer"), qt(chosenBuffer().name + ".csv"),
                                            tr("CSV (*.csv);;NumPy array (*.npy);;Raw bytes (*)")));
    });
    column().addWidget(views_, 1);
    connect(form_, &QComboBox::activated, this, [this] { userChoseForm_ = true; });
    connect(names_, &QComboBox::activated, this, [this] { userChoseBuffer_ = true; });
    for (QComboBox* box : {names_, form_})
        connect(box, &QComboBox::activated, this, &BuffersPane::chooseBuffer);
    for (QComboBox* box : {field_, output_, minus_})
        connect(box, &QComboBox::activated, this, &BuffersPane::showBuffer);
    connect(number_, &QDoubleSpinBox::valueChanged, this, &BuffersPane::onNumberChanged);
    connect(&model_, &BufferModel::readFailed, this,
            [this](const QString& why) { showNotice(why + tr(" Run again to see them.")); });
    reset();
}

void BuffersPane::saveAs(const QString& path) {
    if (path.isEmpty() || buffers_.empty())
        return;
    bench().runs().save(chosenBuffer(), path.toStdString(), [this, path](const Status& saved) {
        bench().tabs().banner().report(saved ? Findings{note({}, "Saved " + path.toStdString())}
                                             : saved.error());
    });
}

void BuffersPane::onCleared() {
    reset();
}

bool BuffersPane::showReport(const AnyReport& report) {
    if (!hasRun(report))
        return false;
    const auto* compared = std::get_if<CompareReport>(&report);
    setBuffers(commonPart(report).buffers, compared ? compared->outputs : std::vector<std::string>());
    if (const auto* run = std::get_if<RunReport>(&report); run && run->isOfMain)
        showNotice(tr("A program's memory ends with it. Run > Record main makes run settings, whose buffers "
                      "show here."));
    return true;
}

void BuffersPane::changeEvent(QEvent* event) {
    if (event->type() == QEvent::FontChange && !buffers_.empty() && notice().isEmpty())
        showBuffer();
    Pane::changeEvent(event);
}

void BuffersPane::reset() {
    ++plotsAsked_;
    ++resultsShown_;
    buffers_.clear();
    userChoseForm_ = userChoseBuffer_ = false;
    showNotice(tr("Run shows here what each of the [buffers] holds afterwards."));
}

void BuffersPane::setBuffers(std::vector<BufferHandle> buffers, const std::vector<std::string>& outputs) {
    buffers_ = std::move(buffers);
    if (buffers_.empty())
        return reset();
    const QVariant chosen = names_->currentData();
    for (QComboBox* box : {names_, output_, minus_})
        box->clear();
    for (const BufferHandle& buffer : buffers_)
        names_->addItem(qt(buffer.name + ": " + buffer.type.name + " × " + withCommas(buffer.count)),
                        qt(buffer.name));
    names_->setCurrentIndex(std::max(0, names_->findData(chosen)));
    minus_->addItem(tr("by itself"));
    for (const std::string& strategy : outputs) {
        output_->addItem(qt(strategy));
        minus_->addItem(tr("minus %1").arg(qt(strategy)), qt(strategy));
    }
    output_->setVisible(!outputs.empty());
    minus_->setVisible(!outputs.empty());
    chooseBuffer();
    showContent();
    ++resultsShown_;
    whenOnView([this] { openOnChange(); });
}

void BuffersPane::openOnChange() {
    if (userChoseBuffer_ || buffers_.empty())
        return;
    bench().runs().findChange(
        buffers_, [this, shown = resultsShown_](const std::optional<FirstChange>& change) {
            if (shown != resultsShown_ || userChoseBuffer_ || !change)
                return;
            if (const int index = names_->findData(qt(change->buffer)); index != names_->currentIndex()) {
                names_->setCurrentIndex(index);
                chooseBuffer();
            }
            if (form_->currentIndex() == AsTable && number_->value() == 0 &&
                change->element < BufferModel::kPageElements)
                table_->scrollTo(model_.indexOfElement(change->element), QAbstractItemView::PositionAtTop);
        });
}

BufferHandle BuffersPane::chosenBuffer() const {
    BufferHandle buffer = buffers_[names_->currentIndex()];
    buffer.snapshot = output_->currentText().toStdString();
    buffer.minus = minus_->currentData().toString().toStdString();
    return buffer;
}

void BuffersPane::chooseUsualForm() {
    if (!userChoseForm_)
        form_->setCurrentIndex(contains(toLower(chosenBuffer().name), "image") ? AsImage : AsTable);
}

void BuffersPane::chooseBuffer() {
    chooseUsualForm();
    const BufferHandle buffer = chosenBuffer();
    const bool hasWidth = form_->currentIndex() == AsImage || form_->currentIndex() == AsMatrix;
    field_->clear();
    for (const Field& field : buffer.type.fields)
        field_->addItem(qt(field.name));
    field_->setVisible(form_->currentIndex() != AsTable && !buffer.type.isScalar());
    numberLabel_->setText(hasWidth ? tr("Width") : tr("Go to element"));
    numberLabel_->setVisible(form_->currentIndex() != AsLine);
    number_->setVisible(form_->currentIndex() != AsLine);
    // The same buffer after another run keeps its place or its width.
    if (const QString subject = names_->currentText() + form_->currentText();
        number_->objectName() != subject) {
        const QSignalBlocker quiet(number_);
        const auto count = static_cast<double>(std::max<std::uint64_t>(buffer.count, 1));
        number_->setObjectName(subject);
        number_->setRange(hasWidth ? 1 : 0, hasWidth ? count : count - 1);
        number_->setValue(hasWidth ? std::ceil(std::sqrt(count)) : 0);
    }
    showBuffer();
}

void BuffersPane::showBuffer() {
    extent_->clear();
    const bool hasCells = form_->currentIndex() == AsTable || form_->currentIndex() == AsMatrix;
    views_->setCurrentIndex(hasCells ? 0 : 1);
    hasCells ? showTable(chosenBuffer()) : showPlot(chosenBuffer());
}

void BuffersPane::showTable(const BufferHandle& buffer) {
    const bool isWide = std::ranges::any_of(buffer.shownType().fields,
                                            [](const Field& field) { return sizeOf(field.scalar) == 8; });
    table_->horizontalHeader()->setDefaultSectionSize(
        fontMetrics().horizontalAdvance(QString(isWide ? 23 : 14, '0')));
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    const auto number = static_cast<std::uint64_t>(number_->value());
    if (form_->currentIndex() == AsMatrix) {
        const std::uint64_t width = std::min(number, BufferModel::kPageElements);
        extent_->setText(qt(counted(partsOf(buffer.count, width), "row")));
        return model_.showMatrix(buffer, width, field_->currentIndex());
    }
    page_ = number / BufferModel::kPageElements;
    const std::uint64_t first = page_ * BufferModel::kPageElements;
    if (buffer.count > BufferModel::kPageElements)
        extent_->setText(
            tr("Showing %1 to %2.")
                .arg(qt(withCommas(first)),
                     qt(withCommas(std::min(buffer.count, first + BufferModel::kPageElements) - 1))));
    model_.show(buffer, page_);
}

void BuffersPane::showPlot(const BufferHandle& buffer) {
    PlotView::Data plot{{}, std::max<std::uint64_t>(1, partsOf(buffer.count, kLinePoints))};
    ElementRange range{0, partsOf(buffer.count, plot.stride), plot.stride};
    if (form_->currentIndex() == AsImage) {
        plot.width = static_cast<std::uint64_t>(number_->value());
        const std::uint64_t height = partsOf(buffer.count, plot.width);
        plot.stride = partsOf(std::max(plot.width, height), kImageSide);
        range = {0, partsOf(plot.width, plot.stride), plot.stride, partsOf(height, plot.stride),
                 plot.width * plot.stride};
        plot.columns = static_cast<int>(range.count);
    }
    reader_(buffer, range,
            [this, plot, type = buffer.shownType(), field = field_->currentIndex(),
             asked = ++plotsAsked_](const Result<Bytes>& bytes) mutable {
                if (asked != plotsAsked_)
                    return;
                if (!bytes)
                    return showNotice(qt(bytes.error()[0].message));
                for (std::size_t at = 0; at < bytes->size(); at += type.size)
                    plot.values.push_back(
                        loadNumber(type.fields[field].scalar, &(*bytes)[at + type.fields[field].offset])
                            .asReal());
                plot_->setData(std::move(plot));
            });
}

void BuffersPane::onNumberChanged() {
    const auto element = static_cast<std::uint64_t>(number_->value());
    if (form_->currentIndex() != AsTable || element / BufferModel::kPageElements != page_)
        showBuffer();
    if (form_->currentIndex() == AsTable)
        table_->setCurrentIndex(model_.indexOfElement(element));
}

}  // namespace kernellab
