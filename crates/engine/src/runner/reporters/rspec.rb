# Runs exactly the ordered files with RSpec, and reports each example. A formatter would not do: SPEC_OPTS
# can replace it, and it is not told which file failed to load.
begin
  require "rspec/core"
rescue LoadError
  warn "rspec is not installed for #{RbConfig.ruby}"
  exit 127
end
require_relative "events"

module ProbityImpact
  module Specs
    class << self
      attr_accessor :loading

      # A shared example belongs to the file that includes it.
      def file_of(example)
        path = example.metadata[:rerun_file_path]
        ProbityImpact.ordered(File.expand_path(path, HOME))
      end

      def groups
        RSpec.world.example_groups.flat_map(&:descendants)
      end

      def by_file(examples)
        examples.group_by { |example| file_of(example) }
      end

      def identity(example)
        is_here = ProbityImpact.ordered(example.metadata[:absolute_file_path]) == file_of(example)
        suites = example.example_group.parent_groups.reverse.map { |group| ProbityImpact.utf8(group.description) }
        { name: ProbityImpact.utf8(example.description), suites: suites, line: (example.metadata[:line_number] if is_here) }
      end

      def keep_wanted
        kept = by_file(groups.flat_map(&:examples)).flat_map do |file, examples|
          file ? ProbityImpact.wanted(examples) { |example| example.metadata[:line_number] } : []
        end
        kept = kept.to_h { |example| [example, true] }
        groups.each { |group| group.examples.select!(&kept) }
      end

      # Why examples are left out, unless it is the project's certainty exclusion of a tag.
      def filter
        return "--dry-run runs no example." if RSpec.configuration.dry_run?

        included = RSpec.configuration.inclusion_filter
        return "RSpec runs only the examples that match #{included.description}." unless included.empty?

        personal = [".rspec-local", *(%w[.rspec .config/rspec/options].map { |name| "#{ENV["HOME"]}/#{name}" })]
        ambient = [ENV["SPEC_OPTS"], *personal.select { |file| File.file?(file) }.map { |file| File.read(file) }]
        "A tag in SPEC_OPTS or a personal options file leaves examples out." if ambient.join(" ").match?(/(^|\s)(-t|--tag)/)
      end

      def expect
        reason = filter
        all = by_file(groups.flat_map(&:examples))
        kept = RSpec.configuration.dry_run? ? {} : by_file(groups.flat_map(&:filtered_examples))
        FILES.each do |file|
          running = kept.fetch(file, [])
          left_out = all.fetch(file, []) - running
          if reason && left_out.any?
            ProbityImpact.emit(:filtered, file: file, reason: reason)
            # Another file has the focus. One that does not end is run again without it.
            next if running.empty? && RSpec.configuration.inclusion_filter.rules.key?(:focus)
          else
            left_out.each { |example| ProbityImpact.emit(:case, file: file, status: :skipped, **identity(example)) }
          end
          ProbityImpact.expect(file, running.size)
        end
      end

      def kind_of(error)
        return :timeout if error.class.name == "Timeout::Error"

        error.class.name.to_s.match?(/\ARSpec::.*(Expectation|PendingExampleFixed)|\AMinitest::Assertion/) ? :assertion : :error
      end
    end

    HOME = Dir.pwd

    module Configuration
      # As arguments, `a[1]` and `a:1` would be read as the places of examples.
      def files_to_run
        FILES
      end

      def load(file)
        ProbityImpact.emit(:start, file: Specs.loading = file)
        super
        ProbityImpact.emit(:wait, file: file)
        Specs.loading = nil
      end

      def load_spec_files
        super
        Specs.loading = nil
        Specs.keep_wanted
      end
    end

    module Reporter
      def start(*)
        Specs.expect if own? && !RSpec.world.wants_to_quit
        @has_started = true
        super
      end

      def example_started(example)
        ProbityImpact.emit(:start, file: @running = Specs.file_of(example)) if reports?(example)
        super
      end

      def example_finished(example)
        super
        return unless reports?(example)

        file, result = Specs.file_of(example), example.execution_result
        error = result.exception if result.status == :failed
        error = error.all_exceptions.first if error.respond_to?(:all_exceptions)
        failure = error && ProbityImpact.failure(Specs.kind_of(error), error, file)
        status = result.status == :pending ? :skipped : result.status
        ProbityImpact.report(file, result.run_time, status: status, failure: failure, **Specs.identity(example))
      end

      def notify_non_example_exception(error, description)
        if own?
          file = description.include?(":context") ? @running : Specs.loading
          ProbityImpact.emit(:error, file: file, failure: ProbityImpact.failure(@has_started ? :error : :load, error, file))
        end
        super
      end

      def finish
        super
        ProbityImpact.finish if own?
      end

      private

      # A spec may make reporters of its own, to test an extension of RSpec.
      def own?
        @configuration.equal?(CONFIGURATION)
      end

      def reports?(example)
        own? && !CONFIGURATION.dry_run? && Specs.file_of(example)
      end
    end

    RSpec::Core::Configuration.prepend(Configuration)
    RSpec::Core::Reporter.prepend(Reporter)
    CONFIGURATION = RSpec.configuration
  end
end

$PROGRAM_NAME = "rspec"
RSpec::Core::Runner.invoke
