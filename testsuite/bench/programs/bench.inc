! Every program takes a size and a number of rounds, and reports as the workloads do.
module bench
  use iso_fortran_env, only: error_unit, int64
  implicit none
  integer, parameter :: dp = kind(1d0)
  integer(int64), private :: state = 1, started, stopped, rate
contains
  integer function argument(position)
    integer, intent(in) :: position
    character(16) :: text
    call get_command_argument(position, text)
    read (text, *) argument
  end function

  impure elemental subroutine randomise(x)
    real(dp), intent(out) :: x
    state = mod(state*48271, 2147483647_int64)
    x = state/2147483647d0
  end subroutine

  subroutine start_clock()
    call system_clock(started, rate)
  end subroutine

  subroutine stop_clock()
    call system_clock(stopped)
  end subroutine

  subroutine report(count, values)
    integer, intent(in) :: count
    real(dp), intent(in) :: values(count)
    integer(int64), parameter :: prime = 1099511627689_int64
    integer(int64) :: hash, bits
    integer :: i
    hash = 0
    do i = 1, count
      bits = transfer(values(i), bits)
      hash = mod(mod(hash*1000003 + ibits(bits, 0, 32), prime)*1000003 + ibits(bits, 32, 32), prime)
    end do
    print '(z16.16)', hash
    write (error_unit, '(a, f0.6)') 'seconds ', real(stopped - started, dp)/rate
  end subroutine
end module
