! Divisions and square roots that would trap if they ran where their conditions fail.
subroutine guarded(n, x, y)
  integer :: n, i, j
  real(8) :: x(n, n), y(n, n)
  do i = 1, n
    do j = 1, n
      if (x(j, i) /= 0) y(j, i) = y(j, i) / x(j, i)
      if (x(j, i) > 0) y(j, i) = y(j, i) + sqrt(x(j, i))
      if (x(j, i) < 1d100) y(j, i) = y(j, i) + x(j, i) * x(j, i)
    end do
  end do
end subroutine

program main
  integer, parameter :: n = 101
  real(8), parameter :: values(7) = [0d0, -2d0, 3d0, 1d300, 0.5d0, 0d0, 7d0]
  real(8), save :: x(n * n), y(n * n)
  integer :: i
  do i = 1, n * n
    x(i) = values(mod(i, 7) + 1)
    y(i) = mod(i, 3)
  end do
  call guarded(n, x, y)
  print '(z16)', y
end program
