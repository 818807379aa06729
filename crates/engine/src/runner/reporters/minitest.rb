# Loads the ordered files as `rake test` would, and reports each test that Minitest then runs.
require "shellwords"
require_relative "events"

module ProbityImpact
  module Tests
    # The file whose loading defined each class.
    @origins = {}
    @loaded = []
    @waiting = {}

    class << self
      attr_accessor :options, :reporter

      def load_all
        ProbityImpact.emit(:begin)
        $PROGRAM_NAME = FILES.first if FILES.one?
        FILES.each { |file| load_file(file) }
        return finish_scripts unless defined?(::Minitest::Runnable)

        ::Minitest.singleton_class.prepend(Options)
        ::Minitest::CompositeReporter.prepend(Reporter)
        ::Minitest.autorun
      end

      def expect
        tests = runnables.flat_map { |suite| suite.runnable_methods.map { |name| [suite, name] } }
        by_file = tests.group_by { |test| file_of(*test) }
        kept = @loaded.flat_map do |file|
          own = ProbityImpact.wanted(by_file.fetch(file, [])) { |test| place_of(*test).last }
          # It may be a plain script. A file that does not end is run again alone.
          ProbityImpact.expect(file, own.size) if own.any? || FILES.one?
          own.each { |suite, name| (@waiting[key(suite.name, name, place_of(suite, name))] ||= []) << file }
        end
        names = kept.group_by(&:first)
        runnables.each do |suite|
          own = names.fetch(suite, []).map(&:last)
          suite.define_singleton_method(:runnable_methods) { own }
        end
      end

      def start(suite, name)
        file = @waiting[key(suite.name, name, place_of(suite, name))]&.first
        ProbityImpact.emit(:start, file: file) if file
      end

      def record(result)
        file = @waiting[key(result.klass, result.name, result.source_location)]&.shift
        return unless file

        problem = result.failures.find { |failure| !failure.is_a?(::Minitest::Skip) }
        is_thrown = problem.is_a?(::Minitest::UnexpectedError)
        failure = problem && ProbityImpact.failure(is_thrown ? :error : :assertion, is_thrown ? problem.error : problem, file)
        path, line = result.source_location
        ProbityImpact.report(
          file, result.time,
          name: ProbityImpact.utf8(result.name).sub(/\Atest_\d{4}_/, ""), suites: [ProbityImpact.utf8(result.klass)],
          line: (line if ProbityImpact.ordered(path) == file),
          status: problem ? :failed : (result.skipped? ? :skipped : :passed), failure: failure
        )
      end

      def finish
        filter = options.values_at(:filter, :include, :exclude).compact.first
        (filter ? @waiting.values.flatten.uniq : []).each do |file|
          ProbityImpact.emit(:filtered, file: file, reason: "A name filter (#{filter}) left tests out. See TESTOPTS.")
          ProbityImpact.emit(:end, file: file)
        end
        ProbityImpact.finish
      end

      private

      def runnables
        defined?(::Minitest::Runnable) ? ::Minitest::Runnable.runnables : []
      end

      def load_file(file)
        ProbityImpact.emit(:start, file: file)
        require file
        ProbityImpact.emit(:wait, file: file)
        @loaded << file
      rescue ScriptError, StandardError, SystemExit => error
        if error.is_a?(SystemExit) && error.success?
          ProbityImpact.emit(:exited, file: file)
          @loaded << file
        else
          ProbityImpact.emit(:error, file: file, failure: ProbityImpact.failure(:load, error, file))
        end
      ensure
        runnables.each { |suite| @origins[suite] ||= file }
      end

      def finish_scripts
        if FILES.one? && !defined?(::Test::Unit)
          @loaded.each { |file| %i[script end].each { |event| ProbityImpact.emit(event, file: file) } }
        end
        ProbityImpact.finish
      end

      def place_of(suite, name)
        suite.instance_method(name).source_location || []
      end

      # An inherited test belongs to the file of its class, and one of a reopened class to its own.
      def file_of(suite, name)
        is_own = suite.instance_method(name).owner == suite
        (is_own && ProbityImpact.ordered(place_of(suite, name).first)) || @origins[suite]
      end

      # Results may come from other processes, with only the name of their class.
      def key(suite, name, place)
        [suite.to_s, name.to_s, *place]
      end
    end

    module Options
      def process_args(*)
        super.tap { |options| Tests.options ||= options }
      end
    end

    # Plugins replace the reporters inside the outermost one, but never that itself.
    module Reporter
      def start
        Tests.expect if Tests.reporter.nil? && (Tests.reporter = self)
        super
      end

      def prerecord(suite, name)
        Tests.start(suite, name) if equal?(Tests.reporter)
        super
      end

      def record(result)
        Tests.record(result) if equal?(Tests.reporter)
        super
      end

      def report
        super
        Tests.finish if equal?(Tests.reporter)
      end
    end
  end
end

ARGV.concat(Shellwords.split(ENV.fetch("TESTOPTS", "")))
ProbityImpact::Tests.load_all
